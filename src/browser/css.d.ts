// The bundler writes imported stylesheets to one CSS file beside the script.
declare module "*.css";
