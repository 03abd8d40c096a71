#include "analysis/load/warning_migration.h"

#include <array>

#include "analysis/model/unrecorded_events.h"

namespace jitscope::analysis {
namespace {

// Those releases wrote "..., so only its native code is named", or a list such as "..., so the recording has
// no collections or deopts".
uint32_t unrecorded_by_wording(std::string_view message) {
  constexpr std::array kKinds = {EventKind::collections, EventKind::compiles, EventKind::deopts,
                                 EventKind::moves, EventKind::evictions};
  const bool lacks_all = message.ends_with(", so only its native code is named");
  const size_t list =
      std::min(message.find(", so the recording has no "), message.find(", so the profile has no "));
  uint32_t bits = 0;
  for (const EventKind kind : kKinds) {
    if (lacks_all || message.find(name_of(kind), list) != std::string_view::npos) bits |= bit_of(kind);
  }
  if (message.ends_with(", so its isolates and JIT code are not named"))
    bits |= bit_of(EventKind::compiles) | bit_of(EventKind::moves) | bit_of(EventKind::evictions);
  return bits;
}

bool has_only_a_message(std::string_view payload) {
  format::Decoder decoder(payload);
  decoder.text();
  return decoder.done();
}

}  // namespace

std::optional<format::Warning> read_warning(std::string_view payload) {
  format::Warning warning;
  if (!format::decode_record(payload, warning)) return std::nullopt;
  if (has_only_a_message(payload)) warning.unrecorded = unrecorded_by_wording(warning.message);
  return warning;
}

}  // namespace jitscope::analysis
