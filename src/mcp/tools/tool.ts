import * as z from 'zod';
import { nearestValue, type RawJson } from '../../base/raw-json.ts';
import type { Grant } from '../../core/tools/grants.ts';
import { Denial, toolFailure } from '../../core/tools/tool-results.ts';
import { explain } from '../../protocol/errors.ts';
import { describeIssues } from '../../protocol/words/validation.ts';

interface ToolContext {
  grant: Grant;
  signal: AbortSignal;
}

type ObjectSchema = { type: 'object'; [keyword: string]: unknown };

type Annotations = {
  readOnlyHint: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

type BuiltInResult = {
  content: { type: 'text'; text: string }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
};

export interface BuiltInTool {
  definition: {
    name: string;
    description: string;
    inputSchema: ObjectSchema;
    outputSchema: ObjectSchema;
    annotations: Annotations;
  };
  call(args: RawJson, context: ToolContext): Promise<BuiltInResult>;
}

interface ToolSpec<Input extends z.ZodObject, Output extends z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  output: Output;
  annotations: Annotations;
  /** A `GaryxError` thrown here becomes an error result, which the model reads. */
  run(
    args: z.output<Input>,
    context: ToolContext & { written: RawJson },
  ): Promise<z.output<Output>>;
  /** Some CLIs show a model only the text, so it must say everything. The default is the JSON. */
  toText?(output: z.output<Output>): string;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  spec: ToolSpec<Input, Output>,
): BuiltInTool {
  const { name, description, input, output, annotations, run, toText = JSON.stringify } = spec;
  let definition: BuiltInTool['definition'] | undefined;
  return {
    // It is made at the first listing, which spares every start the conversion.
    get definition() {
      definition ??= {
        name,
        description,
        inputSchema: jsonSchemaOf(input),
        outputSchema: jsonSchemaOf(output),
        annotations,
      };
      return definition;
    },
    async call(args, context) {
      const parsed = input.safeParse(nearestValue(args));
      if (!parsed.success) {
        return toolFailure(`Bad arguments for ${name}: ${describeIssues(parsed.error.issues)}`);
      }
      try {
        const result = await run(parsed.data, { ...context, written: args });
        return { content: [{ type: 'text', text: toText(result) }], structuredContent: result };
      } catch (error) {
        const known = explain(error);
        if (!known || error instanceof Denial) throw error;
        return toolFailure(known.message);
      }
    },
  };
}

/** The input form leaves objects open, so results can gain fields. Some CLIs refuse `$schema`. */
export function jsonSchemaOf(schema: z.ZodObject): ObjectSchema {
  const { $schema: _dialect, ...keywords } = z.toJSONSchema(schema, { io: 'input' });
  return { ...keywords, type: 'object' };
}
