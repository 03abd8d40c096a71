#include "script_text/source_map_comment.h"

#include <algorithm>

namespace jitscope::script_text {
namespace {

template <class View>
View trimmed(View text) {
  const auto is_space = [](auto letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

template <class View>
size_t find(View text, std::string_view part) {
  const auto found = std::search(text.begin(), text.end(), part.begin(), part.end());
  return found != text.end() ? found - text.begin() : std::string_view::npos;
}

template <class View>
bool starts_with(View text, std::string_view part) {
  return find(text.substr(0, part.size()), part) == 0;
}

// Of the last comment of that kind in a line.
template <class View>
View url_in(View line) {
  constexpr std::string_view kKey = "sourceMappingURL=";
  const size_t key = std::find_end(line.begin(), line.end(), kKey.begin(), kKey.end()) - line.begin();
  const View before = trimmed(line.substr(0, key));
  if (key == line.size() || before.size() < 3 || (before.back() != '#' && before.back() != '@')) return {};
  const View opening = before.substr(before.size() - 3);
  const View rest = line.substr(key + kKey.size());
  const size_t end = starts_with(opening, "/*") ? find(rest, "*/") : std::string_view::npos;
  if (end == std::string_view::npos && !starts_with(opening, "//")) return {};
  // Code that writes such a comment has it in a string, whose end shows.
  const bool has_quote =
      rest.find('"') != std::string_view::npos || rest.find('\'') != std::string_view::npos;
  const bool is_in_string =
      rest.find('`') != std::string_view::npos || (before.size() > opening.size() && has_quote);
  return is_in_string ? View() : trimmed(rest.substr(0, end));
}

template <class View>
bool is_comment(View line) {
  const size_t end = find(line, "*/");
  return starts_with(line, "//") ||
         (end != std::string_view::npos && end + 2 == line.size() && (end == 0 || starts_with(line, "/*")));
}

}  // namespace

template <class Char>
std::basic_string_view<Char> source_map_url(std::basic_string_view<Char> source) {
  while (!(source = trimmed(source)).empty()) {
    size_t start = source.size();
    while (start > 0 && source[start - 1] != '\n' && source[start - 1] != '\r') --start;
    const auto line = trimmed(source.substr(start));
    const auto url = url_in(line);
    if (!url.empty() || !is_comment(line)) return url;
    source = source.substr(0, start);
  }
  return {};
}

template std::string_view source_map_url(std::string_view);
template std::u16string_view source_map_url(std::u16string_view);

}  // namespace jitscope::script_text
