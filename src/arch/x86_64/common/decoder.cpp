#include "common/decoder.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

namespace jitscope::runtimes {
namespace {

struct Library {
  Library() {
    void* library = dlopen(JITSCOPE_ZYDIS, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return;
    const auto init = reinterpret_cast<decltype(&ZydisDecoderInit)>(dlsym(library, "ZydisDecoderInit"));
    if (init != nullptr && ZYAN_SUCCESS(init(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)))
      decode = reinterpret_cast<decltype(decode)>(dlsym(library, "ZydisDecoderDecodeInstruction"));
  }

  ZydisDecoder decoder{};
  decltype(&ZydisDecoderDecodeInstruction) decode = nullptr;
};

const Library& zydis() {
  static const Library library;
  return library;
}

}  // namespace

const char* why_no_decoder() {
  return zydis().decode == nullptr ? JITSCOPE_ZYDIS " is not installed" : nullptr;
}

std::optional<Instruction> decode(std::span<const uint8_t> code) {
  ZydisDecodedInstruction decoded;
  if (zydis().decode == nullptr ||
      !ZYAN_SUCCESS(zydis().decode(&zydis().decoder, nullptr, code.data(), code.size(), &decoded)))
    return std::nullopt;
  const auto& distance = decoded.raw.imm[0];
  return Instruction{
      .size = decoded.length,
      .is_relative = (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0,
      .target = distance.is_relative != 0 ? code.data() + decoded.length + distance.value.s : nullptr,
      .may_branch = decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE};
}

}  // namespace jitscope::runtimes
