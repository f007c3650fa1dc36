/** The parts of kafkajs 2.2.4 that we use and that its own declarations leave out. */

export interface Encoder {
  readonly buffer: Buffer;
  writeInt8(value: number): Encoder;
  writeInt16(value: number): Encoder;
  writeInt32(value: number): Encoder;
  writeInt64(value: number): Encoder;
  writeString(value: string | null): Encoder;
  writeBytes(value: Buffer | null): Encoder;
  /** Numbers are written as 32-bit integers. */
  writeArray(values: readonly (string | number | Encoder)[]): Encoder;
}

export interface Decoder {
  readBoolean(): boolean;
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readString(): string | null;
  readBytes(): Buffer | null;
  readArray<T>(read: (decoder: Decoder) => T): T[];
}

export interface RawRequest<T> {
  readonly apiKey: number;
  readonly apiVersion: number;
  readonly body: readonly Buffer[];
  /** False for a request that the broker does not answer. */
  readonly answered?: boolean;
  /** `throttle` holds the next request back for some milliseconds, as a broker asks of a client over its quota. */
  decode(decoder: Decoder, throttle: (time: number) => void): T;
}

export interface Node {
  readonly nodeId: number;
  readonly host: string;
  readonly port: number;
}

export type ByTopic<T> = { readonly topic: string; readonly partitions: T[] }[];
type Offsets = ByTopic<{ partition: number; offset: string }>;
type Member = { groupId: string; memberId: string };

export interface Connection {
  readonly requestQueue: {
    readonly pending: readonly unknown[];
    scheduleCheckPendingRequests(): unknown;
    push(request: { entry: object; expectResponse: boolean; sendRequest(): void }): void;
    fulfillRequest(answer: { correlationId: number; payload: Buffer }): void;
    maybeThrottle(time: number): void;
  };
  authenticate(): Promise<void>;
  nextCorrelationId(): number;
}

export interface Broker {
  readonly connectionPool: { readonly pool: [Connection, ...Connection[]] };
  connect(): Promise<void>;
  listOffsets(request: {
    isolationLevel: number;
    topics: ByTopic<{ partition: number; timestamp: number }>;
  }): Promise<{ responses: Offsets }>;
  findGroupCoordinator(request: { groupId: string; coordinatorType: number }): Promise<{ coordinator: Node }>;
  joinGroup(
    request: Member & {
      sessionTimeout: number;
      rebalanceTimeout: number;
      groupProtocols: { name: string; metadata: Buffer }[];
    },
  ): Promise<{
    generationId: number;
    leaderId: string;
    memberId: string;
    members: { memberId: string; memberMetadata: Buffer }[];
  }>;
  syncGroup(
    request: Member & { generationId: number; groupAssignment: { memberId: string; memberAssignment: Buffer }[] },
  ): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: Member & { groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: Member): Promise<unknown>;
  offsetFetch(request: { groupId: string; topics: ByTopic<{ partition: number }> }): Promise<{ responses: Offsets }>;
  offsetCommit(request: Member & { groupGenerationId: number; topics: Offsets }): Promise<unknown>;
}
