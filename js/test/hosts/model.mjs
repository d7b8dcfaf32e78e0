// A loopback model that makes one scripted tool call a turn, in the wire format of each host.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const named = (events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

const FORMATS = {
  claude: {
    path: /\/messages(\?|$)/,
    results: ({ messages }) =>
      messages.flatMap(({ content }) => content).filter((block) => block.type === "tool_result"),
    reply(call, turn) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const message = {
        id: `msg_${turn}`,
        type: "message",
        role: "assistant",
        model: "script",
        content: [],
        usage,
      };
      const [block, delta] = call
        ? [
            { type: "tool_use", id: `toolu_${turn}`, name: call.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
          ]
        : [
            { type: "text", text: "" },
            { type: "text_delta", text: "done" },
          ];
      return named([
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block: block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ]);
    },
  },
  codex: {
    path: /\/responses$/,
    results: ({ input }) => input.filter((item) => item.type?.endsWith("_call_output")),
    reply(call, turn) {
      let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
      if (call) {
        const { name, input } = call;
        item =
          typeof input === "string"
            ? { type: "custom_tool_call", call_id: `call_${turn}`, name, input }
            : { type: "function_call", call_id: `call_${turn}`, name, arguments: JSON.stringify(input) };
      }
      const response = { id: `resp_${turn}` };
      return named([
        { type: "response.created", response },
        { type: "response.output_item.done", item },
        { type: "response.completed", response },
      ]);
    },
  },
  gemini: {
    path: /:streamGenerateContent/,
    results: ({ contents }) => contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
    reply(call) {
      const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" };
      const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
      return `data: ${JSON.stringify({ candidates })}\n\n`;
    },
  },
};

/** Each call is `{ name, input, before? }`. `seen` holds the last request, and each call's result as text. */
export async function startModel(host, calls) {
  const format = FORMATS[host];
  const seen = { request: undefined, results: [] };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || !format.path.test(request.url)) return response.writeHead(404).end();
    const body = await json(request);
    const results = format.results(body);
    const isTurn = body.tools?.length > 0;
    if (isTurn)
      Object.assign(seen, { request: body, results: results.map((result) => JSON.stringify(result)) });
    const call = isTurn ? calls[results.length] : undefined;
    await call?.before?.();
    response.writeHead(200, { "content-type": "text/event-stream" }).end(format.reply(call, results.length));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close };
}
