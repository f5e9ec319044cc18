// GET /health.
#include "http/exchange.h"
#include "http/handlers.h"

void handle_health(Exchange *exchange) {
    const HttpHost *host = &exchange->http->host;
    const char *ailment = host->ailment(host->argument);
    if (ailment)
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", ailment);
    else
        exchange_assent(exchange);
}
