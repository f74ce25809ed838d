import { readAgentFiles } from "../import/agents/read.ts";
import { type Conversion, convertUpload, identifyUpload } from "../import/conversion.ts";

/** Reading and converting a large preset takes long enough to hold up every Pi's calls. */
export const importJobs: Conversion = { identifyUpload, convertUpload, readAgentFiles };
