#pragma once

// Lists the identifiers and regular expressions in source files. Redaction keeps those, because they are code
// and not run-time data.

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace jitscope::analysis {

enum class SourceToken { identifier, regexp };

using TokenVisitor = std::function<void(SourceToken, std::string_view)>;

// Bytes above ASCII count as letters.
bool is_identifier_character(char letter);

// Reads JavaScript, or a language with its quotes and comments, and skips the text of both. A regular
// expression comes with its slashes and without its flags.
void scan_source(std::string_view source, const TokenVisitor& visit);

// Skips files that are missing, huge or not regular.
void scan_source_files(const std::set<std::string>& paths, const TokenVisitor& visit);

}  // namespace jitscope::analysis
