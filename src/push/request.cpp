#include "push/request.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/text.h"
#include "analysis/privacy/redaction.h"
#include "interop/io/gzip.h"
#include "interop/output/exporters.h"

namespace jitscope::push {
namespace {

using Tags = std::vector<format::Tag>;

constexpr const char* kServiceName = "service.name";

// Servers file every profile under a service. The last resort is the one that OpenTelemetry prescribes.
std::string service_of(const analysis::Profile& profile, const Tags& labels) {
  for (const char* key : {kServiceName, "service_name", "service"}) {
    const auto label = std::ranges::find(labels, key, &format::Tag::key);
    if (label != labels.end() && !label->value.empty()) return label->value;
  }
  const std::vector<std::string>& command = profile.session.command;
  return command.empty() ? "unknown_service"
                         : "unknown_service:" + command[0].substr(command[0].rfind('/') + 1);
}

void set_labels(analysis::Profile& profile, const Tags& labels) {
  profile.session.labels = labels;
  for (analysis::Process& process : profile.processes) process.labels = labels;
}

// Puts '_' for all but letters, digits and `others`.
std::string reduced(std::string text, std::string_view others) {
  std::ranges::replace_if(
      text,
      [&](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) == 0 &&
               others.find(letter) == std::string_view::npos;
      },
      '_');
  return text;
}

// Pyroscope reads "service{key=value,...}", which has no escapes. Its keys follow Prometheus's rules.
Tags for_pyroscope(const Tags& labels) {
  Tags result;
  for (const format::Tag& label : labels) {
    std::string key = reduced(label.key, "");
    if (std::isdigit(key[0]) != 0) key.insert(0, "_");
    std::string value = analysis::valid_utf8(label.value);
    std::ranges::replace_if(
        value, [](char letter) { return letter == ',' || letter == '{' || letter == '}'; }, '_');
    if (key != "service_name" && !value.empty()) set_tag(result, {key, value});
  }
  return result;
}

std::string percent_encode(std::string_view text) {
  std::string result;
  for (const unsigned char byte : text)
    result +=
        std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  return result;
}

std::string ingest_query(const analysis::Profile& profile, const std::string& service, const Tags& labels) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : labels) pairs.push_back(fmt::format("{}={}", key, value));
  const std::string name = fmt::format("{}{{{}}}", reduced(service, "-."), fmt::join(pairs, ","));
  const Nanos start = profile.session.unix_time;
  return fmt::format("name={}&from={}&until={}&format=pprof&sampleRate={}&spyName=jitscope",
                     percent_encode(name), start / kSecond,
                     (start + profile.duration + kSecond - 1) / kSecond, profile.session.hz);
}

}  // namespace

Request make_request(analysis::Profile profile, Protocol protocol, const Settings& settings) {
  analysis::redact(profile);
  Tags labels = settings.resource;
  for (const format::Tag& label : profile.session.labels) set_tag(labels, label);
  const std::string service = service_of(profile, labels);
  if (protocol == Protocol::pyroscope) {
    labels = for_pyroscope(labels);
    set_labels(profile, labels);
    return {protocol, false, ingest_query(profile, service, labels), interop::export_pprof(profile)};
  }
  set_tag(labels, {kServiceName, service});
  set_labels(profile, labels);
  std::string body = interop::export_otlp(profile);
  return {protocol, settings.is_gzipped, "", settings.is_gzipped ? interop::gzip(body) : std::move(body)};
}

}  // namespace jitscope::push
