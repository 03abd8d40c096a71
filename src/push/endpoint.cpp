#include "push/endpoint.h"

#include <memory>

#include "base/error.h"
#include "push/curl_library.h"

namespace jitscope::push {

Endpoint Endpoint::parse(const std::string& url, std::optional<Protocol> protocol) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl().url(), curl().url_cleanup);
  const auto set = [&](CURLUPart part, const char* text) {
    return curl().url_set(parts.get(), part, text, 0) == CURLUE_OK;
  };
  const auto get = [&](CURLUPart part) {
    char* text = nullptr;
    curl().url_get(parts.get(), part, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl().free);
    return std::string(text != nullptr ? text : "");
  };
  if (!set(CURLUPART_URL, url.c_str()) ||
      (get(CURLUPART_SCHEME) != "http" && get(CURLUPART_SCHEME) != "https"))
    throw Error("--push needs a URL that starts with http:// or https://");
  if (!get(CURLUPART_USER).empty() || !get(CURLUPART_PASSWORD).empty()) {
    throw Error(
        "the URL of --push has a user or a password, which every user can read in the command line; put an "
        "Authorization header in OTEL_EXPORTER_OTLP_HEADERS instead");
  }
  const std::string path = get(CURLUPART_PATH);
  Endpoint endpoint{
      .protocol = protocol.value_or(path.ends_with("/ingest") ? Protocol::pyroscope : Protocol::otlp),
      .query = get(CURLUPART_QUERY)};
  if (path == "/")
    set(CURLUPART_PATH, endpoint.protocol == Protocol::otlp ? "/v1development/profiles" : "/ingest");
  set(CURLUPART_QUERY, nullptr);
  set(CURLUPART_FRAGMENT, nullptr);
  endpoint.address = get(CURLUPART_URL);
  return endpoint;
}

std::string Endpoint::url_with(const std::string& more_query) const {
  const std::string all = query + (query.empty() || more_query.empty() ? "" : "&") + more_query;
  return all.empty() ? address : address + '?' + all;
}

}  // namespace jitscope::push
