// Reads a JSON object of diagrams by name from standard input, and prints a JSON object of Mermaid's errors by name.
import { json } from "node:stream/consumers";
import mermaid from "mermaid";

const errors = {};
for (const [name, diagram] of Object.entries(await json(process.stdin))) {
  try {
    await mermaid.parse(diagram);
  } catch (error) {
    errors[name] = String(error);
  }
}
console.log(JSON.stringify(errors));
