#pragma once

// Helpers for the text and JSON output of exact lifetimes.

#include "cli/objects/exact_lifetimes.h"

namespace jitscope::cli {

// Of all processes together.
analysis::TraceSummary total_of(const analysis::Profile& profile);

// By pid, for each traced process that has selected objects.
template <class Row>
using RowsByProcess = std::vector<std::pair<uint32_t, std::vector<Row>>>;

RowsByProcess<analysis::HeapCurve::Point> heap_points(const analysis::Profile& profile,
                                                      const analysis::ExactLifetimes& lifetimes);
RowsByProcess<analysis::NurseryModel::Row> nursery_rows(const analysis::Profile& profile,
                                                        const analysis::ExactLifetimes& lifetimes);

// False if the trace has changed when the collector frees objects, so that the bytes that it held would
// mislead.
bool shows_held_bytes(const analysis::Profile& profile, uint32_t pid);

// Each bucket, after its limit.
std::vector<std::pair<uint64_t, analysis::ExactLifetimes::Bucket>> histogram_of(
    const analysis::ExactLifetimes& lifetimes);

uint32_t pid_of(const analysis::Profile& profile, const analysis::TraceSummary& trace);
const std::string& function_name(const analysis::Profile& profile, const analysis::AllocationPoint& at);

// The precision of the trace, and what is wrong with it.
void write_trace(JsonWriter& json, const analysis::Profile& profile);

void print_exact_json(const analysis::Profile& profile, const analysis::ExactLifetimes& lifetimes,
                      const ReportOptions& report, analysis::Grouping grouping);
void print_exact_objects_json(const analysis::Profile& profile, std::span<const analysis::Life> lives);

}  // namespace jitscope::cli
