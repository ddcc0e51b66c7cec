import { type LanguageModel, type ModelMessage, ToolLoopAgent } from "ai";
import { Client } from "ask-user";
import { addApprovalNotes, decideApprovals } from "ask-user/ai";
import { lookUp, refund } from "./shop.ts";

export async function run(model: LanguageModel, session: string, messages: ModelMessage[]): Promise<string> {
  const client = new Client({ session });
  const tools = { lookUp, refund };
  const toolApproval = { refund: "user-approval" } as const;
  const agent = new ToolLoopAgent({ model, tools, toolApproval, prepareStep: addApprovalNotes });
  while (true) {
    const result = await agent.generate({ messages });
    messages.push(...result.responseMessages);
    if (!(await decideApprovals(messages, { client, tools }))) return result.text;
  }
}
