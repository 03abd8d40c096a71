#include "common/script_source.h"

#include <filesystem>
#include <jitscope/jitscope.hpp>

#include "script_text/async_wrapper.h"
#include "script_text/source_map_comment.h"

namespace jitscope::runtimes {
namespace {

WrittenFunction written(size_t start, FlatString name) {
  const std::string utf8 = to_utf8(name);
  return {start, utf8.empty() ? "(anonymous)" : utf8};
}

}  // namespace

std::string source_map_url_in(FlatString source) {
  return to_utf8({script_text::source_map_url(source.latin1), script_text::source_map_url(source.utf16)});
}

std::string source_map_url_in_utf8(std::string_view source) {
  return std::string(script_text::source_map_url(source));
}

void announce_source_map(std::string_view file, std::string url) {
  const auto is_relative = [](std::string_view path) {
    return !path.empty() && path[0] != '/' && path.find(':') >= path.find('/');
  };
  // The recorder, which reads the map, may be in another folder.
  std::error_code error;
  if (is_relative(file) && is_relative(url))
    url = std::filesystem::absolute(file, error).replace_filename(url);
  jitscope_source_map(text(file), text(url));
}

std::optional<WrittenFunction> written_function_at(FlatString source, int64_t start) {
  if (const auto wrapper = script_text::async_wrapper(source.latin1, start))
    return written(wrapper->start, {.latin1 = wrapper->name});
  if (const auto wrapper = script_text::async_wrapper(source.utf16, start))
    return written(wrapper->start, {.utf16 = wrapper->name});
  return std::nullopt;
}

}  // namespace jitscope::runtimes
