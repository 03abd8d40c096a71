#pragma once

// What OpenTelemetry's environment variables say about sending profiles.

#include <functional>
#include <string>
#include <vector>

#include "format/records.h"

namespace jitscope::push {

struct Settings {
  using Lookup = std::function<const char*(const char*)>;

  std::vector<format::Tag> headers;  // Their values are secrets.
  std::vector<format::Tag> resource;
  Nanos timeout = 10 * kSecond;  // 0 is none.
  bool is_gzipped = false;
  std::string certificate;  // These three are paths, or "".
  std::string client_certificate;
  std::string client_key;

  // `lookup` works like getenv. Throws Error, whose message names the variable but no part of a header.
  static Settings read(const Lookup& lookup);

  // For text from a server, which may repeat what it was sent.
  std::string without_secrets(std::string_view text) const;
};

// Replaces the value of the tag with that key, or adds the tag.
void set_tag(std::vector<format::Tag>& tags, const format::Tag& tag);

}  // namespace jitscope::push
