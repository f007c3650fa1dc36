/** A request to `Admin` over the store's socket: one JSON value each way, and then the connection ends. */
import type { Socket } from "node:net";
import { json } from "node:stream/consumers";
import { describeError, SetupError } from "../component/index.js";
import { type Admin, type AdminRequest, adminRequest, type QueueReport } from "./admin.js";

type Answer = { queues: QueueReport[] } | { error: string };

export async function answer(socket: Socket, admin: Admin): Promise<void> {
  const reply = (value: Answer) => void socket.end(JSON.stringify(value));
  try {
    const request = await json(socket.iterator({ destroyOnReturn: false }));
    reply({ queues: await admin.handle(adminRequest.parse(request)) });
  } catch (error) {
    reply({ error: describeError(error) });
  }
}

export async function ask(socket: Socket, request: AdminRequest): Promise<QueueReport[]> {
  const reply = (await json(socket.end(JSON.stringify(request))).catch(() => ({
    error: "the process that has the store open is starting or stopping; try again",
  }))) as Answer;
  if ("error" in reply) throw new SetupError(reply.error);
  return reply.queues;
}
