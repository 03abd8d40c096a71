#pragma once

// The server that --push names.

#include <cstdint>
#include <optional>
#include <string>

namespace jitscope::push {

enum class Protocol : uint32_t { otlp = 1, pyroscope = 2 };

struct Endpoint {
  Protocol protocol = Protocol::otlp;
  std::string address;  // Without the query, which may hold a secret. Messages show this.
  std::string query;

  // Without `protocol`, a path that ends in /ingest means Pyroscope. A URL without a path gets the protocol's
  // usual one. Throws Error, whose message never repeats the URL.
  static Endpoint parse(const std::string& url, std::optional<Protocol> protocol);

  std::string url_with(const std::string& more_query) const;
};

}  // namespace jitscope::push
