// Never run. It uses much of the SDK's libraries, so that its snapshot holds a lot of real code.
import 'dart:async';
import 'dart:collection';
import 'dart:convert';
import 'dart:io';
import 'dart:isolate';

Future<void> serve(HttpRequest request) async {
  if (WebSocketTransformer.isUpgradeRequest(request)) {
    final socket = await WebSocketTransformer.upgrade(request);
    await socket.addStream(socket.map((text) => BigInt.parse(text).modPow(BigInt.two, BigInt.from(97))));
    return;
  }
  final fields = SplayTreeMap<String, Object?>.from(jsonDecode(await utf8.decodeStream(request)));
  final lines = File(request.uri.toFilePath()).openRead().transform(gzip.decoder).transform(latin1.decoder);
  fields['lines'] = await lines.transform(const LineSplitter()).where(RegExp(r'\w+').hasMatch).toList();
  fields['date'] = DateTime.parse(request.cookies.first.value).toIso8601String();
  fields['sum'] = await Isolate.run(() => base64.decode(request.method).fold<int>(0, (a, b) => a + b));
  fields['host'] = (await Process.run('hostname', [])).stdout;
  request.response.write(const JsonEncoder.withIndent(' ').convert(fields));
}

Future<void> main(List<String> arguments) async {
  final server = await HttpServer.bindSecure(arguments[0], 0, SecurityContext());
  runZonedGuarded(() => server.listen(serve), (error, trace) => stderr.writeln('$error $trace'));
  await (await WebSocket.connect(arguments[1])).forEach(print);
  await (await (await HttpClient().getUrl(Uri.parse(arguments[2]))).close()).pipe(stdout);
  await Directory(arguments[3]).watch().forEach(print);
}
