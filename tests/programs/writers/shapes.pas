{ Nested routines, open arrays, managed strings, virtual methods, a jump table and exceptions. }
program Shapes;
{$mode objfpc}{$H+}

type
  TShape = class
    function Area(Scale: Integer): Integer; virtual;
  end;

function TShape.Area(Scale: Integer): Integer;
  function Twice: Integer;
  begin
    Result := 2 * Scale;
  end;
begin
  Result := Twice + Twice;
end;

function Fibonacci(N: Integer): Integer;
begin
  if N < 2 then Exit(N);
  Result := Fibonacci(N - 1) + Fibonacci(N - 2);
end;

function Sum(Values: array of Integer): Integer;
var
  Value: Integer;
begin
  Result := 0;
  Values[0] := Fibonacci(4);
  for Value in Values do Inc(Result, Value);
end;

function Pick(Kind, A, B, C, D, E, F, G: Integer): Integer;
begin
  case Kind of
    0: Result := A; 1: Result := B; 2: Result := C; 3: Result := D; 4: Result := E; 5: Result := F;
    6: Result := G; 7: Result := A * B; 8: Result := C * D; 9: Result := E * F; 10: Result := Fibonacci(G);
  else
    Result := -1;
  end;
end;

function Caught(const Name: string): Integer;
var
  Greeting: string;
begin
  Greeting := 'a ' + Name;
  try
    raise TShape.Create;
  except
    on Shape: TShape do Result := Shape.Area(Length(Greeting));
  end;
end;

function Work: Integer; public name 'work';
var
  Kind: Integer;
begin
  Result := Sum([1, 2, 3]) + Caught('box');
  for Kind := 0 to 11 do Inc(Result, Pick(Kind, 1, 2, 3, 4, 5, 6, 7));
end;

begin
  WriteLn(Work);
end.
