#include "push/http_client.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model/text.h"
#include "interop/otlp/otlp_response.h"
#include "push/curl_library.h"

namespace jitscope::push {
namespace {

constexpr size_t kMaxResponseSize = size_t{4} << 20;  // As OTLP recommends.

size_t keep_response(char* bytes, size_t /*one*/, size_t size, void* response) {
  std::string& text = *static_cast<std::string*>(response);
  return text.size() + size > kMaxResponseSize ? 0 : (text.append(bytes, size), size);
}

int ask_if_cancelled(void* function, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
  return (*static_cast<std::function<bool()>*>(function))() ? 1 : 0;
}

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

HeaderList headers_for(const Request& request, const Settings& settings) {
  HeaderList list(nullptr, curl().slist_free_all);
  const auto add = [&](const std::string& line) {
    curl_slist* longer = curl().slist_append(list.get(), line.c_str());
    if (longer == nullptr) throw std::bad_alloc();
    if (!list) list.reset(longer);
  };
  add(request.protocol == Protocol::otlp ? "Content-Type: application/x-protobuf"
                                         : "Content-Type: application/octet-stream");
  if (request.is_gzipped) add("Content-Encoding: gzip");
  add("Expect:");  // Otherwise libcurl asks before it sends a large body.
  for (const auto& [name, value] : settings.headers)
    add(value.empty() ? name + ';' : fmt::format("{}: {}", name, value));
  return list;
}

}  // namespace

HttpClient::HttpClient(const Endpoint& endpoint, const Settings& settings, std::function<bool()> is_cancelled)
    : endpoint_(endpoint),
      settings_(settings),
      is_cancelled_(std::move(is_cancelled)),
      handle_(curl().easy_init(), curl().easy_cleanup) {
  if (!handle_) throw std::bad_alloc();
  const auto set = [this](CURLoption option, auto value) {
    curl().easy_setopt(handle_.get(), option, value);
  };
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // A cancelled request does not wait for a slow name server.
  set(CURLOPT_USERAGENT, "jitscope/" JITSCOPE_VERSION);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(settings.timeout / kMillisecond));
  set(CURLOPT_WRITEFUNCTION, keep_response);
  set(CURLOPT_WRITEDATA, &response_);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, ask_if_cancelled);
  set(CURLOPT_XFERINFODATA, &is_cancelled_);
  if (!settings.certificate.empty()) {
    set(CURLOPT_CAINFO, settings.certificate.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));  // Only the given authority is trusted.
  }
  if (!settings.client_certificate.empty()) set(CURLOPT_SSLCERT, settings.client_certificate.c_str());
  if (!settings.client_key.empty()) set(CURLOPT_SSLKEY, settings.client_key.c_str());
  set(CURLOPT_KEYPASSWD, "");  // Otherwise OpenSSL would ask for one on the program's terminal.
}

Outcome HttpClient::post(const Request& request) {
  const auto set = [this](CURLoption option, auto value) {
    curl().easy_setopt(handle_.get(), option, value);
  };
  const HeaderList headers = headers_for(request, settings_);
  set(CURLOPT_URL, endpoint_.url_with(request.query).c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDS, request.body.data());
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  response_.clear();
  const CURLcode code = curl().easy_perform(handle_.get());
  if (code == CURLE_WRITE_ERROR) return {Outcome::Kind::rejected, "the response is larger than 4 MiB"};
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return {Outcome::Kind::retry, "it had not answered when jitscope had to exit"};
  long status = 0;
  curl().easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  // The status decides even if the body was cut off, or an accepted profile would be sent twice.
  return status >= 200 ? judge(status) : Outcome{Outcome::Kind::retry, curl().easy_strerror(code)};
}

std::string HttpClient::quote(std::string_view text) const {
  constexpr size_t kLongest = 300;
  std::string safe = settings_.without_secrets(text).substr(0, kLongest);
  safe.erase(safe.find_last_not_of(" \r\n") + 1);
  return safe.empty() ? "" : ": " + analysis::printable(safe);
}

Outcome HttpClient::judge(long status) const {
  using Kind = Outcome::Kind;
  const std::string name = fmt::format("status {}", status);
  if (status < 300) {
    const auto partial = endpoint_.protocol == Protocol::otlp ? interop::read_otlp_success(response_)
                                                              : interop::PartialSuccess();
    if (partial.has_rejected) return {Kind::rejected, "it rejected all or a part" + quote(partial.message)};
    return {Kind::accepted, partial.message.empty() ? "" : "it warns" + quote(partial.message)};
  }
  if (status < 400) return {Kind::rejected, name + ", a redirect; give --push the final URL"};
  // The explanation of these two may hold the credentials in a form that we would not recognise.
  if (status == 401 || status == 403) return {Kind::rejected, name + "; check OTEL_EXPORTER_OTLP_HEADERS"};
  if (status == 429 || status == 502 || status == 503 || status == 504) {
    constexpr curl_off_t kLongestWait = 3600;
    curl_off_t seconds = 0;
    curl().easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &seconds);
    return {Kind::retry, name, std::clamp<curl_off_t>(seconds, 0, kLongestWait) * kSecond};
  }
  const char* type = nullptr;
  curl().easy_getinfo(handle_.get(), CURLINFO_CONTENT_TYPE, &type);
  const bool is_protobuf = type != nullptr && std::string_view(type).starts_with("application/x-protobuf");
  return {Kind::rejected, name + quote(is_protobuf ? interop::read_otlp_failure(response_) : response_)};
}

}  // namespace jitscope::push
