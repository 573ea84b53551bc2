(* Recursion, tail calls, closures, floats, allocation, jump tables and exceptions. *)
type shape = Dot | Line of int | Box of int * int | Disc of float | Pair of shape * shape

exception Flat of int

let rec area = function
  | Dot -> 0
  | Line length -> if length > 5 then raise (Flat length) else 0
  | Box (width, height) -> width * height
  | Disc radius -> truncate (3.14 *. radius *. sqrt radius)
  | Pair (left, right) -> area left + area right

let[@inline never] guarded shape = try area shape with Flat length -> -length

(* The body ends in a raise, right before a handler that never returns either. *)
let[@inline never] pass_on shape =
  try raise (Flat (area shape)) with Flat size -> raise (Flat (size + area Dot))

let[@inline never] passed shape = try pass_on shape with Flat size -> size

let[@inline never] many a b c d e f g h i j k l = a + b + c + d + e + f + g + h + i + j + k + l

let rec build count shapes =
  if count = 0 then shapes
  else build (count - 1) (Pair (Line count, Pair (Box (count, 2), Disc (float count))) :: Dot :: shapes)

let[@inline never] total shapes = List.fold_left (fun sum shape -> sum + guarded shape) 0 shapes

let () = exit (if many (total (build 7 [])) (passed Dot) 2 3 4 5 6 7 8 9 10 11 > 0 then 0 else 1)
