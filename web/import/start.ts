import { api } from "../connection/api.ts";
import { useNavigation } from "../shell/navigation.ts";
import { useNotices } from "../shell/notices.ts";
import { folderUploadOf, type Upload, uploadOf } from "./upload.ts";

/** Of one file, or of a folder's files. */
export function startImport(picked: File | File[]): Promise<void> {
  return useNotices().attempt(async () => {
    useNavigation().dialog = {
      name: "import",
      upload: await (Array.isArray(picked) ? folderUploadOf(picked) : uploadOf(picked)),
    };
  });
}

/** A card joins the preset that is being imported. Any other file takes the dialog over. */
export function addToImport(file: File): Promise<void> {
  const navigation = useNavigation();
  return useNotices().attempt(async () => {
    const { dialog } = navigation;
    if (dialog?.name !== "import") return;
    const added = await uploadOf(file);
    const [was, is] = await Promise.all([kindOf(dialog.upload), kindOf(added)]);
    navigation.dialog =
      was === "preset" && is === "card" ? { ...dialog, card: added } : { name: "import", upload: added };
  });
}

/** Undefined for a file that cannot be imported. The dialog says why. */
async function kindOf(upload: Upload): Promise<string | undefined> {
  return (await api.stacks.import.mutate({ ...upload, dryRun: true }).catch(() => undefined))?.kind;
}
