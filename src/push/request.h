#pragma once

// Turns a profile into what is sent. A request has no address and no headers, so it can be kept on disk.

#include <string>

#include "analysis/model/profile.h"
#include "push/endpoint.h"
#include "push/settings.h"

namespace jitscope::push {

struct Request {
  Protocol protocol = Protocol::otlp;
  bool is_gzipped = false;  // It needs a Content-Encoding.
  std::string query;
  std::string body;
  JITSCOPE_FIELDS(protocol, is_gzipped, query, body)
};

// The profile's own labels take precedence over the resource attributes of `settings`.
Request make_request(analysis::Profile profile, Protocol protocol, const Settings& settings);

}  // namespace jitscope::push
