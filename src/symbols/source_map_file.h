#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/records.h"

namespace jitscope::symbols {

// Reads the source map that the script at `script_path` refers to by `url`, with its sources made absolute
// and without their content. Throws Error with the cause. Never uses the network.
std::vector<format::SourceMapSection> load_source_map(const std::string& script_path, std::string_view url);

// False without a URL. Also, many packages name a map that they do not ship, which their users can do nothing
// about.
bool is_worth_loading(const std::string& script_path, std::string_view url);

std::string path_of_file_url(std::string_view url);

}  // namespace jitscope::symbols
