const api = document.getElementById("api");

// Swagger UI would otherwise send the description's address to an outside validator.
SwaggerUIBundle({ domNode: api, url: api.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: -1 });

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();
