#pragma once

// Helpers for all reports: loading the input files, limiting rows, and writing common JSON fields.

#include <span>

#include "analysis/model/profile.h"
#include "cli/common/commands.h"
#include "interop/input/profile_import.h"
#include "interop/io/json_writer.h"

namespace jitscope::cli {

using interop::JsonWriter;

using Inputs = std::vector<analysis::InputFile>;

Inputs open_inputs(const ReportOptions& options);

// Reads the files as one profile.
analysis::Profile read_inputs(Inputs& inputs, const ReportOptions& options, interop::ReadOptions wishes);

// Also prints their warnings on stderr.
analysis::Profile load_inputs(Inputs& inputs, const ReportOptions& options,
                              const interop::ReadOptions& wishes = {});

// Also narrows it to the selection.
analysis::Profile open_profile(const ReportOptions& options, const interop::ReadOptions& wishes = {});

// For a report on something that only a recording can hold.
void require_recording(const analysis::Profile& profile, const ReportOptions& options,
                       std::string_view wanted);

// JSON has every row unless --limit is given; text has `text_limit`.
template <class Row>
std::span<const Row> first_rows(const std::vector<Row>& rows, const ReportOptions& options,
                                size_t text_limit = SIZE_MAX) {
  return std::span(rows).first(
      std::min(rows.size(), options.limit.value_or(options.json ? SIZE_MAX : text_limit)));
}

void print_json(const JsonWriter& json);

// A whole number where it is one.
void write_number(JsonWriter& json, std::string_view key, double number);

// A sum of the weights of samples, in the profile's own unit.
std::string weight_text(const analysis::Profile& profile, uint64_t weight);
void write_weight(JsonWriter& json, const analysis::Profile& profile, std::string_view key, uint64_t weight);

// name, file, line, column and kind.
void write_function(JsonWriter& json, const analysis::Function& function);
const char* kind_name(analysis::FunctionKind kind);

// The name of a file or a package; see analysis::group_of.
std::string group_text(const analysis::Function& group);

// With several processes, lists those that have samples with their shares, and then an empty line.
void print_processes(const analysis::Profile& profile);

}  // namespace jitscope::cli
