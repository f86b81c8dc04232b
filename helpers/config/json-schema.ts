import { z } from 'zod';
import { settingsSchema } from './schema.js';

export type Shape = z.core.JSONSchema.JSONSchema;
/** The keys and list indices that lead to a value. */
export type Path = readonly PropertyKey[];

/** What `manifests/podlife.schema.json` holds. Draft 7 is the one that editors know best. */
export const settingsJsonSchema: Shape = {
  title: 'podlife configuration',
  ...z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }),
};

/** What is wanted at `path`. Of a union, every member. */
export function shapesAt(path: Path): Shape[] {
  return path.reduce<Shape[]>(
    (shapes, key) => shapes.flatMap((shape) => members(childOf(shape, key))),
    [settingsJsonSchema],
  );
}

function childOf({ items, properties = {}, additionalProperties }: Shape, key: PropertyKey): unknown {
  if (typeof key === 'number') return items;
  return Object.hasOwn(properties, key) ? properties[String(key)] : additionalProperties;
}

function members(shape: unknown): Shape[] {
  if (typeof shape !== 'object' || shape === null) return [];
  return (shape as Shape).anyOf ?? [shape as Shape];
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
