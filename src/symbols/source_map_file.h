#pragma once

// Finds and parses the source map that a script refers to, in a local file or a data: URL.

#include <string>
#include <string_view>
#include <vector>

#include "format/records.h"

namespace jitscope::symbols {

// Reads the source map that the script at `script_path` refers to by `url`. The result has absolute paths for
// its sources, and not their content. Throws Error with the cause. It never uses the network.
std::vector<format::SourceMapSection> load_source_map(const std::string& script_path, std::string_view url);

// False if there is no URL, or if a package in node_modules names a map that it does not ship. That is
// common, and the user cannot fix it, so it gets no warning.
bool is_worth_loading(const std::string& script_path, std::string_view url);

std::string path_of_file_url(std::string_view url);

}  // namespace jitscope::symbols
