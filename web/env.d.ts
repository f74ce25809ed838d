/// <reference types="vite/client" />

// For ESLint, which cannot read a component's type from a .ts file. vue-tsc uses the real one.
declare module "*.vue" {
  const component: import("vue").Component;
  export default component;
}
