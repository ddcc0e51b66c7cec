// The tools of the TypeScript recipe. They stand in for your own.

import { tool } from "ai";
import { z } from "zod";

export const refunds: string[] = [];

export const lookUp = tool({
  description: "Says what an order cost.",
  inputSchema: z.object({ order: z.string() }),
  execute: async ({ order }) => `Order ${order} cost 100`,
});

export const refund = tool({
  description: "Refunds an order.",
  inputSchema: z.object({ order: z.string(), amount: z.int() }),
  async execute({ order, amount }) {
    refunds.push(`${order} ${amount}`);
    return `Refunded ${amount}`;
  },
});
