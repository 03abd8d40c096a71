#pragma once

// The field numbers of OTLP profiles, as of opentelemetry-proto 1.11.0. The schema is not stable yet: earlier
// releases gave some of these fields other numbers.

#include <cstdint>

namespace jitscope::interop::otlp {

// ProfilesData, which is a file, and ExportProfilesServiceRequest have the same fields.
enum class Data : uint32_t { resource_profiles = 1, dictionary };
enum class Dictionary : uint32_t { mappings = 1, locations, functions, links, strings, attributes, stacks };
enum class ResourceProfiles : uint32_t { resource = 1, scope_profiles };
enum class Resource : uint32_t { attributes = 1 };
enum class ScopeProfiles : uint32_t { scope = 1, profiles };
enum class Scope : uint32_t { name = 1, version };
enum class Profile : uint32_t { sample_type = 1, samples, time, duration, period_type, period, id };
enum class ValueType : uint32_t { type = 1, unit };
enum class Sample : uint32_t { stack = 1, attributes, values = 4 };
enum class Stack : uint32_t { locations = 1 };
enum class Location : uint32_t { lines = 3 };
enum class Line : uint32_t { function = 1, line };
enum class Function : uint32_t { name = 1, file = 3, start_line };
enum class Link : uint32_t { trace_id = 1, span_id };

// KeyValue has its key as text, and KeyValueAndUnit as an index.
enum class Attribute : uint32_t { key = 1, value };
enum class AnyValue : uint32_t { text = 1, integer = 3 };

enum class Response : uint32_t { partial_success = 1 };
enum class PartialSuccess : uint32_t { rejected_profiles = 1, message };
enum class Status : uint32_t { message = 2 };  // google.rpc.Status, the body of a refusal.

}  // namespace jitscope::interop::otlp
