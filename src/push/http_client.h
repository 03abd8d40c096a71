#pragma once

// Posts requests to one endpoint, and judges the responses by OTLP's rules. It keeps the connection open. It
// follows no redirect, so the headers reach no other host. One thread uses it at a time.

#include <functional>
#include <memory>
#include <string>

#include "push/request.h"

namespace jitscope::push {

struct Outcome {
  enum class Kind { accepted, retry, rejected };

  Kind kind = Kind::accepted;
  std::string reason;     // It holds no header's value. For `accepted` it is the server's warning, or "".
  Nanos retry_after = 0;  // 0 unless the server named a time.
};

class HttpClient {
 public:
  // It borrows the first two. `is_cancelled` is asked at least once a second during a request.
  HttpClient(const Endpoint& endpoint, const Settings& settings, std::function<bool()> is_cancelled);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  Outcome post(const Request& request);

 private:
  Outcome judge(long status) const;
  std::string quote(std::string_view text) const;

  const Endpoint& endpoint_;
  const Settings& settings_;
  std::function<bool()> is_cancelled_;
  std::string response_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace jitscope::push
