#pragma once

// Writes a command's result to a file or to standard output.

#include <functional>
#include <span>
#include <string>

namespace jitscope::cli {

using Write = std::function<void(std::string_view)>;

bool is_standard_output(const std::string& path);

// Throws Error if `output` is one of the `inputs`.
void protect_inputs(std::span<const std::string> inputs, const std::string& output);

// The file is renamed into place only when it is complete.
void write_output(const std::string& path, const std::function<void(const Write&)>& content);

}  // namespace jitscope::cli
