#pragma once

// What the reports share.

#include <span>

#include "analysis/profile.h"
#include "cli/commands.h"
#include "interop/json_writer.h"

namespace jitscope::cli {

using interop::JsonWriter;

// Loads the file, prints its warnings on stderr, and narrows it to the selection.
analysis::Profile open_profile(const ReportOptions& options, const analysis::LoadOptions& parts = {});

// JSON has every row unless --limit is given; text has `text_limit`.
template <class Row>
std::span<const Row> first_rows(const std::vector<Row>& rows, const ReportOptions& options,
                                size_t text_limit = SIZE_MAX) {
  return std::span(rows).first(
      std::min(rows.size(), options.limit.value_or(options.json ? SIZE_MAX : text_limit)));
}

void print_json(const JsonWriter& json);

// name, file, line, column and kind.
void write_function(JsonWriter& json, const analysis::Function& function);
const char* kind_name(analysis::FunctionKind kind);

// With several processes, lists those that have samples with their shares, and then an empty line.
void print_processes(const analysis::Profile& profile);

}  // namespace jitscope::cli
