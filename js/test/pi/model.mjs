// A scripted model on loopback that speaks the OpenAI chat-completions stream.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export async function startModel() {
  const turns = [];
  const requests = [];
  let named = 0;
  const server = createServer(async (request, response) => {
    requests.push(await text(request));
    const calls = turns.shift();
    const choice = calls
      ? { delta: { tool_calls: calls }, finish_reason: "tool_calls" }
      : { delta: { content: "done" }, finish_reason: "stop" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    /** The body of each request: everything that the model was shown. */
    requests,
    provider: {
      baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
      api: "openai-completions",
      apiKey: "none",
      models: [{ id: "script" }],
    },
    /** Each of `calls` is one turn; an inner array is a parallel batch. Returns the calls' ids. */
    script(calls) {
      const asToolCall = ({ tool, input }, index) => ({
        index,
        id: `c${++named}`,
        type: "function",
        function: { name: tool, arguments: JSON.stringify(input) },
      });
      turns.splice(0, turns.length, ...calls.map((turn) => [turn].flat().map(asToolCall)));
      return turns.flat().map(({ id }) => id);
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
