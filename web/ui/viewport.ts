import { ref } from "vue";

const query = matchMedia("(max-width: 1279px)");

/** There is no room for a list and its form side by side. */
export const isNarrow = ref(query.matches);
query.addEventListener("change", () => (isNarrow.value = query.matches));
