#include "analysis/privacy/public_url.h"

#include <algorithm>

#include "analysis/privacy/public_command.h"
#include "analysis/privacy/source_scan.h"

namespace jitscope::analysis {
namespace {

constexpr std::string_view kData = "data:";

}  // namespace

size_t find_data_url(std::string_view text) {
  for (size_t at = text.find(kData); at != std::string::npos; at = text.find(kData, at + 1)) {
    if (at > 0 && (is_identifier_character(text[at - 1]) || text[at - 1] == '/')) continue;
    // A media type, or its absence, tells it from data::size() and from a sentence.
    size_t end = at + kData.size();
    while (end < text.size() && is_identifier_character(text[end])) ++end;
    if (end < text.size() && (text[end] == '/' || text[end] == ',' || text[end] == ';')) return at;
  }
  return std::string::npos;
}

std::string with_public_urls(std::string_view text) {
  const size_t data = find_data_url(text);
  std::string_view rest = text.substr(0, data);
  std::string result;
  for (size_t mark = rest.find("://"); mark != std::string::npos; mark = rest.find("://")) {
    result += rest.substr(0, mark + 3);
    rest.remove_prefix(mark + 3);
    std::string_view url = rest.substr(0, rest.find_first_of(" \t\n"));
    rest.remove_prefix(url.size());
    // A bundler's URL may start with a package's @scope.
    const size_t user_end = url.substr(0, url.find('/')).rfind('@');
    if (user_end != std::string::npos && user_end > 0) url.remove_prefix(user_end + 1);
    result += url.substr(0, url.find_first_of("?#"));
  }
  result += rest;
  if (data != std::string::npos) result.append(kData).append(kLeftOut);
  return result;
}

}  // namespace jitscope::analysis
