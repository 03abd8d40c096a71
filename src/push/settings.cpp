#include "push/settings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "symbols/percent_decode.h"

namespace jitscope::push {
namespace {

struct Variable {
  std::string name;
  std::string value;  // An empty one counts as not set.
};

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

Variable variable(const Settings::Lookup& lookup, const std::string& name) {
  const char* value = lookup(name.c_str());
  return {name, std::string(trimmed(value != nullptr ? value : ""))};
}

Variable exporter_variable(const Settings::Lookup& lookup, const std::string& suffix) {
  Variable own = variable(lookup, "OTEL_EXPORTER_OTLP_PROFILES_" + suffix);
  return own.value.empty() ? variable(lookup, "OTEL_EXPORTER_OTLP_" + suffix) : own;
}

// "a=1,b=2", with percent escapes.
std::vector<format::Tag> parse_pairs(const Variable& list) {
  std::vector<format::Tag> pairs;
  std::string_view rest = list.value;
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view entry = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    if (trimmed(entry).empty()) continue;
    const size_t equals = entry.find('=');
    if (equals == std::string_view::npos || trimmed(entry.substr(0, equals)).empty())
      throw Error(
          fmt::format("entry {} of {} is not KEY=VALUE; write a comma in a value as %2C", number, list.name));
    set_tag(pairs, {symbols::percent_decode(trimmed(entry.substr(0, equals))),
                    symbols::percent_decode(trimmed(entry.substr(equals + 1)))});
  }
  return pairs;
}

std::vector<format::Tag> parse_headers(const Variable& list) {
  const auto is_of_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("!#$%&'*+-.^_`|~").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const auto is_control = [](unsigned char letter) { return letter != '\t' && std::iscntrl(letter) != 0; };
  std::vector<format::Tag> headers = parse_pairs(list);
  for (const auto& [name, value] : headers) {
    if (!std::all_of(name.begin(), name.end(), is_of_name))
      throw Error(list.name + " has a name that no header can have; write each header as NAME=VALUE");
    if (std::any_of(value.begin(), value.end(), is_control))
      throw Error(list.name + " has a value with a line break or another control character");
  }
  return headers;
}

Nanos parse_timeout(const Variable& timeout) {
  uint32_t milliseconds = 0;
  const char* end = timeout.value.data() + timeout.value.size();
  if (const auto [stop, error] = std::from_chars(timeout.value.data(), end, milliseconds);
      error != std::errc() || stop != end)
    throw Error(
        fmt::format("{} is '{}', which is not a number of milliseconds", timeout.name, timeout.value));
  return milliseconds * kMillisecond;
}

bool parse_compression(const Variable& compression) {
  const auto is = [&](const char* name) { return strcasecmp(compression.value.c_str(), name) == 0; };
  if (!is("") && !is("none") && !is("gzip"))
    throw Error(
        fmt::format("{} is '{}', but --push knows only gzip and none", compression.name, compression.value));
  return is("gzip");
}

// The value is not shown, since a user may have put the key itself in place of its path.
std::string readable_path(const Variable& path) {
  if (!path.value.empty() && access(path.value.c_str(), R_OK) != 0)
    throw Error(fmt::format("cannot read the file that {} names: {}", path.name, errno_text()));
  return path.value;
}

}  // namespace

void set_tag(std::vector<format::Tag>& tags, const format::Tag& tag) {
  const auto known = std::ranges::find(tags, tag.key, &format::Tag::key);
  (known != tags.end() ? *known : tags.emplace_back()) = tag;
}

Settings Settings::read(const Lookup& lookup) {
  Settings settings{.headers = parse_headers(exporter_variable(lookup, "HEADERS")),
                    .resource = parse_pairs(variable(lookup, "OTEL_RESOURCE_ATTRIBUTES")),
                    .is_gzipped = parse_compression(exporter_variable(lookup, "COMPRESSION")),
                    .certificate = readable_path(exporter_variable(lookup, "CERTIFICATE")),
                    .client_certificate = readable_path(exporter_variable(lookup, "CLIENT_CERTIFICATE")),
                    .client_key = readable_path(exporter_variable(lookup, "CLIENT_KEY"))};
  if (const Variable timeout = exporter_variable(lookup, "TIMEOUT"); !timeout.value.empty())
    settings.timeout = parse_timeout(timeout);
  if (const Variable name = variable(lookup, "OTEL_SERVICE_NAME"); !name.value.empty())
    set_tag(settings.resource, {"service.name", name.value});
  return settings;
}

// A server that repeats a header may leave out its scheme, as in "Bearer", so each word counts by itself.
std::string Settings::without_secrets(std::string_view text) const {
  std::vector<bool> is_secret(text.size());
  for (const format::Tag& header : headers) {
    for (std::string_view rest = header.value; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find_first_of(" \t,;=\""));
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      for (size_t at = text.find(word); !word.empty() && at != std::string::npos;
           at = text.find(word, at + 1))
        std::fill_n(is_secret.begin() + static_cast<ptrdiff_t>(at), word.size(), true);
    }
  }
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!is_secret[i]) result += text[i];
    if (is_secret[i] && (i == 0 || !is_secret[i - 1])) result += "***";
  }
  return result;
}

}  // namespace jitscope::push
