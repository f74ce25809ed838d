import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import { uploadOf } from "./upload.ts";

export function startImport(file: File): Promise<void> {
  return useNotices().attempt(async () => {
    useNavigation().dialog = { name: "import", upload: await uploadOf(file) };
  });
}
