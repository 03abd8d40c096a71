#pragma once

// Removes credentials and data from the URLs in a text.

#include <string>
#include <string_view>

namespace jitscope::analysis {

// Where a data: URL starts in a text, or npos.
size_t find_data_url(std::string_view text);

// The text, with its URLs less their user, password, query and fragment. A data: URL may hold spaces, so the
// rest of the text goes with it.
std::string with_public_urls(std::string_view text);

}  // namespace jitscope::analysis
