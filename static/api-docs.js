const api = document.getElementById("api");

// Swagger UI would otherwise send the description's address to an outside validator.
SwaggerUIBundle({ domNode: api, url: api.dataset.schema, validatorUrl: null, deepLinking: true });
