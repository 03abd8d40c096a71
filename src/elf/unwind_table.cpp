#include "elf/unwind_table.h"

#include <algorithm>
#include <array>

#include "elf/byte_cursor.h"
#include "elf/registers.h"

namespace jitscope::elf {
namespace {

constexpr uint8_t kPcRelative = 0x10;
constexpr uint8_t kDataRelativeInt32 = 0x3b;

uint64_t read_encoded(ByteCursor& cursor, uint8_t encoding) {
  const uint64_t base = (encoding & 0x70) == kPcRelative ? reinterpret_cast<uint64_t>(cursor.position()) : 0;
  switch (encoding & 0x0f) {
    case 0x00:
    case 0x04:
    case 0x0c: return base + cursor.fixed<uint64_t>();
    case 0x01: return base + cursor.uleb();
    case 0x02: return base + cursor.fixed<uint16_t>();
    case 0x03: return base + cursor.fixed<uint32_t>();
    case 0x09: return base + cursor.sleb();
    case 0x0a: return base + cursor.fixed<int16_t>();
    case 0x0b: return base + cursor.fixed<int32_t>();
    default: cursor.fail(); return 0;
  }
}

// The last FDE that starts at or before `pc`, from the sorted table that the linker wrote; or 0.
uint64_t find_fde(const Segments& segments, uint64_t header, uint64_t pc) {
  struct [[gnu::packed]] Entry {
    int32_t pc;
    int32_t fde;
  };
  ByteCursor cursor = segments.from(header);
  const auto [version, pointer_encoding, count_encoding, table_encoding] =
      cursor.fixed<std::array<uint8_t, 4>>();
  if (version != 1 || table_encoding != kDataRelativeInt32) return 0;
  read_encoded(cursor, pointer_encoding);
  const uint64_t count = read_encoded(cursor, count_encoding);
  if (!cursor.ok() || count > cursor.left() / sizeof(Entry)) return 0;

  const auto* table = reinterpret_cast<const Entry*>(cursor.position());
  const auto target = static_cast<int64_t>(pc - header);
  const Entry* next = std::upper_bound(table, table + count, target,
                                       [](int64_t value, const Entry& entry) { return value < entry.pc; });
  return next == table ? 0 : header + next[-1].fde;
}

// Linkers make no 64-bit entries, and the mark of one is a size that no segment has.
ByteCursor entry_at(const Segments& segments, uint64_t address) {
  ByteCursor cursor = segments.from(address);
  return cursor.take(cursor.fixed<uint32_t>());
}

struct Cie {
  uint64_t code_alignment = 1;
  int64_t data_alignment = 1;
  uint8_t pointer_encoding = 0;
  bool has_augmentation = false;
  bool signal_frame = false;
};

// Leaves `cursor` at the initial instructions.
Cie read_cie(ByteCursor& cursor) {
  Cie cie;
  cursor.take(sizeof(uint32_t));
  const uint8_t version = cursor.byte();
  ByteCursor letters = cursor;
  while (cursor.byte() != 0) {
  }
  cie.code_alignment = cursor.uleb();
  cie.data_alignment = cursor.sleb();
  if ((version == 1 ? cursor.byte() : cursor.uleb()) != kReturnAddressColumn) cursor.fail();
  cie.has_augmentation = letters.byte() == 'z';
  if (!cie.has_augmentation) return cie;
  ByteCursor data = cursor.take(cursor.uleb());
  for (uint8_t letter = letters.byte(); letter != 0; letter = letters.byte()) {
    if (letter == 'R') cie.pointer_encoding = data.byte();
    if (letter == 'S') cie.signal_frame = true;
    if (letter == 'L') data.byte();
    if (letter == 'P') read_encoded(data, data.byte());
  }
  return cie;
}

enum Instruction : uint8_t {
  kNop = 0x00,
  kSetLoc = 0x01,
  kAdvanceLoc1 = 0x02,
  kAdvanceLoc2 = 0x03,
  kAdvanceLoc4 = 0x04,
  kOffsetExtended = 0x05,
  kRestoreExtended = 0x06,
  kUndefined = 0x07,
  kSameValue = 0x08,
  kRegister = 0x09,
  kRememberState = 0x0a,
  kRestoreState = 0x0b,
  kDefCfa = 0x0c,
  kDefCfaRegister = 0x0d,
  kDefCfaOffset = 0x0e,
  kDefCfaExpression = 0x0f,
  kExpression = 0x10,
  kOffsetExtendedSf = 0x11,
  kDefCfaSf = 0x12,
  kDefCfaOffsetSf = 0x13,
  kNegateRaState = 0x2d,
  kGnuArgsSize = 0x2e,
  kAdvanceLoc = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
};

// Runs call frame instructions up to one address.
class Interpreter {
 public:
  Interpreter(const Cie& cie, uint64_t start, uint64_t target) : cie_(cie), pc_(start), target_(target) {
    rule_.signal_frame = cie.signal_frame;
    rule_.function_start = start;
  }

  UnwindRule run(ByteCursor initial, ByteCursor own) {
    while (!initial.done()) step(initial);
    initial_ = rule_;
    while (!own.done() && pc_ <= target_) step(own);
    rule_.found = initial.ok() && own.ok();
    return rule_;
  }

 private:
  using Kind = Location::Kind;

  void set(uint64_t number, const Location& location) {
    if (number == kFp) rule_.fp = location;
    if (number == kReturnAddressColumn) rule_.return_address = location;
  }

  int32_t scaled(uint64_t factor) const { return static_cast<int32_t>(factor * cie_.data_alignment); }

  void save(uint64_t number, uint64_t factor) {
    const int32_t offset = scaled(factor);
    set(number, {.kind = Kind::at_cfa, .offset = offset});
    if (offset < 0) rule_.saved_size = std::max(rule_.saved_size, static_cast<uint16_t>(-int64_t{offset}));
  }

  void restore(uint64_t number) { set(number, number == kFp ? initial_.fp : initial_.return_address); }

  static Location in_register(uint64_t number, int64_t offset) {
    return {Kind::in_register, static_cast<uint8_t>(number), static_cast<int32_t>(offset)};
  }

  static Location expression(ByteCursor& code) {
    const uint64_t size = code.uleb();
    return {Kind::expression, 0, static_cast<int32_t>(size), code.take(size).position()};
  }

  void step(ByteCursor& code) {
    const uint8_t first = code.byte();
    const uint8_t operand = first & 0x3f;
    switch (first < kAdvanceLoc ? first : first & 0xc0) {
      case kNegateRaState:  // Every return address is stripped of its signature.
      case kNop: return;
      case kAdvanceLoc: pc_ += operand * cie_.code_alignment; return;
      case kAdvanceLoc1: pc_ += code.byte() * cie_.code_alignment; return;
      case kAdvanceLoc2: pc_ += code.fixed<uint16_t>() * cie_.code_alignment; return;
      case kAdvanceLoc4: pc_ += code.fixed<uint32_t>() * cie_.code_alignment; return;
      case kSetLoc: pc_ = read_encoded(code, cie_.pointer_encoding); return;
      case kOffset: return save(operand, code.uleb());
      case kRestore: return restore(operand);
      case kDefCfaOffset: rule_.cfa.offset = static_cast<int32_t>(code.uleb()); return;
      case kDefCfaOffsetSf: rule_.cfa.offset = scaled(code.sleb()); return;
      case kDefCfaExpression: rule_.cfa = expression(code); return;
      case kGnuArgsSize: code.uleb(); return;
      case kRememberState:
        if (depth_ == remembered_.size()) return code.fail();
        remembered_[depth_++] = rule_;
        return;
      case kRestoreState:
        if (depth_ == 0) return code.fail();
        rule_ = remembered_[--depth_];
        return;
      default: return step_with_register(first, code.uleb(), code);
    }
  }

  void step_with_register(uint8_t instruction, uint64_t number, ByteCursor& code) {
    switch (instruction) {
      case kOffsetExtended: return save(number, code.uleb());
      case kOffsetExtendedSf: return save(number, code.sleb());
      case kRestoreExtended: return restore(number);
      case kUndefined: return set(number, {.kind = Kind::undefined});
      case kSameValue: return set(number, {});
      case kRegister: return set(number, in_register(code.uleb(), 0));
      case kExpression: return set(number, expression(code));
      case kDefCfa: rule_.cfa = in_register(number, static_cast<int64_t>(code.uleb())); return;
      case kDefCfaSf: rule_.cfa = in_register(number, scaled(code.sleb())); return;
      case kDefCfaRegister: rule_.cfa = in_register(number, rule_.cfa.offset); return;
      default: return code.fail();
    }
  }

  Cie cie_;
  uint64_t pc_;
  uint64_t target_;
  UnwindRule rule_;
  UnwindRule initial_;
  std::array<UnwindRule, 4> remembered_;
  size_t depth_ = 0;
};

}  // namespace

UnwindRule find_unwind_rule(const Segments& segments, uint64_t eh_frame_hdr, uint64_t pc) {
  ByteCursor fde = entry_at(segments, find_fde(segments, eh_frame_hdr, pc));
  const auto link = reinterpret_cast<uint64_t>(fde.position());
  const auto distance = fde.fixed<uint32_t>();
  if (distance == 0) return {};
  ByteCursor initial = entry_at(segments, link - distance);
  const Cie cie = read_cie(initial);

  const uint64_t start = read_encoded(fde, cie.pointer_encoding);
  const uint64_t size = read_encoded(fde, cie.pointer_encoding & 0x0f);
  if (cie.has_augmentation) fde.take(fde.uleb());
  if (!fde.ok() || !initial.ok() || pc - start >= size) return {};
  return Interpreter(cie, start, pc).run(initial, fde);
}

std::optional<PlainRule> plain_form(const UnwindRule& rule) {
  using Kind = Location::Kind;
  constexpr auto kEntrySp = -int64_t{kPushedByCall};  // From the CFA, as the rule's offsets are.
  if (!rule.found || rule.signal_frame || rule.cfa.kind != Kind::in_register ||
      (rule.cfa.base != kSp && rule.cfa.base != kFp) || rule.cfa.offset + kEntrySp < 0) {
    return std::nullopt;
  }
  const bool is_fp_saved = rule.fp.kind == Kind::at_cfa && rule.fp.offset < kEntrySp;
  if (!is_fp_saved && rule.fp.kind != Kind::unchanged) return std::nullopt;
  const PlainRule plain{rule.cfa.base == kFp, static_cast<uint32_t>(rule.cfa.offset + kEntrySp),
                        is_fp_saved ? static_cast<uint32_t>(kEntrySp - rule.fp.offset) : 0};
  const Location& slot = rule.return_address;
  const bool is_in_place =
      kHasLinkRegister && !is_fp_saved
          ? slot.kind == Kind::unchanged
          : slot.kind == Kind::at_cfa &&
                slot.offset == static_cast<int64_t>(return_slot_of(kEntrySp, plain.saved_fp));
  return is_in_place ? std::optional(plain) : std::nullopt;
}

}  // namespace jitscope::elf
