#include "jvm/engine/layout.h"

#include <cstdlib>

#include "jvm/engine/reader.h"
#include "jvm/frames/machine_frames.h"

namespace jitscope::jvm {
namespace {

// The tables describe neither the interpreter's frames nor the encoding of debug information.
constexpr int kOldestMajor = 17;
constexpr int kNewestMajor = 25;

void find_code_layout(VmStructs& vm) {
  layout.array = {vm.require({"GrowableArrayBase::_len"}), vm.require({"GrowableArray<int>::_data"})};
  layout.code_heap = {vm.require({"CodeHeap::_memory"}),
                      vm.require({"CodeHeap::_segmap"}),
                      vm.require({"CodeHeap::_log2_segment_size"}),
                      vm.require({"VirtualSpace::_low"}),
                      vm.require({"VirtualSpace::_high"}),
                      vm.require({"HeapBlock"}),
                      vm.require({"HeapBlock::Header::_used"})};
  layout.interpreter = {vm.require({"StubQueue::_stub_buffer"}), vm.require({"StubQueue::_buffer_limit"})};
  const bool is_separate = vm.find("CodeBlob::_mutable_data").has_value();
  const auto either = [&](const char* separate, const char* inside) {
    return vm.require({is_separate ? separate : inside});
  };
  layout.blob = {vm.require({"CodeBlob::_name"}), vm.require({"CodeBlob::_frame_size"}),
                 either("CodeBlob::_code_offset", "CodeBlob::_code_begin")};
  layout.nmethod = {
      .has_separate_data = is_separate,
      .method = either("nmethod::_method", "CompiledMethod::_method"),
      .compile_id = vm.require({"nmethod::_compile_id"}),
      .level = vm.require({"nmethod::_comp_level"}),
      .stubs = vm.require({"nmethod::_stub_offset"}),
      .entry = either("nmethod::_verified_entry_offset", "nmethod::_verified_entry_point"),
      .osr_entry = vm.require({"nmethod::_osr_entry_point"}),
      .deopt_handler = either("nmethod::_deopt_handler_offset", "CompiledMethod::_deopt_handler_begin"),
      .method_handle_deopt_handler =
          either("nmethod::_deopt_mh_handler_offset", "CompiledMethod::_deopt_mh_handler_begin"),
      .original_pc = vm.require({"nmethod::_orig_pc_offset"}),
      .pcs = vm.require({"nmethod::_scopes_pcs_offset"}),
      .pcs_end = either("nmethod::_scopes_data_offset", "nmethod::_dependencies_offset"),
      .scopes = either("nmethod::_scopes_data_offset", "CompiledMethod::_scopes_data_begin"),
      .metadata = either("CodeBlob::_relocation_size", "nmethod::_metadata_offset"),
      .mutable_data = is_separate ? vm.require({"CodeBlob::_mutable_data"}) : 0,
      .immutable_data = is_separate ? vm.require({"nmethod::_immutable_data"}) : 0};
  layout.pc_description = {vm.require({"PcDesc"}), vm.require({"PcDesc::_pc_offset"}),
                           vm.require({"PcDesc::_scope_decode_offset"})};
}

void find_method_layout(VmStructs& vm) {
  layout.method = {
      vm.require({"Method::_constMethod"}),
      vm.require({"ConstMethod"}),
      vm.require({"ConstMethod::_constants"}),
      vm.require({"ConstMethod::_flags._flags", "ConstMethod::_flags"}),
      vm.require({"ConstMethodFlags::_misc_has_linenumber_table", "ConstMethod::_has_linenumber_table"}),
      vm.require({"ConstMethod::_code_size"}),
      vm.require({"ConstMethod::_name_index"})};
  layout.constants = {vm.require({"ConstantPool"}), vm.require({"ConstantPool::_pool_holder"}),
                      vm.require({"ConstantPool::_length"}),
                      vm.require({"ConstantPool::_source_file_name_index"})};
  layout.klass = {vm.require({"Klass::_name"}), vm.require({"InstanceKlass::_constants"})};
  layout.symbol = {vm.require({"Symbol::_length"}), vm.require({"Symbol::_body"})};
}

}  // namespace

std::string version_of(const VmStructs& structs) {
  const auto release = structs.find("Abstract_VM_Version::_s_vm_release");
  if (!release) return {};
  const std::string_view text = load<const char*>(*release);
  // Java 8's HotSpot has numbers of its own, such as 25.392-b08.
  if (text.find("-b") != std::string_view::npos && text.find('+') == std::string_view::npos) return "8";
  return std::string(text.substr(0, text.find_first_not_of("0123456789.")));
}

std::string find_layout(VmStructs& structs) {
  const std::string version = version_of(structs);
  if (version.empty()) return "this JVM is not HotSpot";
  layout.major = static_cast<int>(std::strtol(version.c_str(), nullptr, 10));
  if (layout.major < kOldestMajor || layout.major > kNewestMajor)
    return "this is Java " + version + ", and jitscope knows Java 17, 21 and 25";
  if (!knows_frames_of(layout.major))
    return "this is Java " + version + ", and on arm64 jitscope knows only Java 17";
  layout.globals = {structs.require({"CodeCache::_heaps"}),
                    structs.require({"CodeCache::_low_bound"}),
                    structs.require({"CodeCache::_high_bound"}),
                    structs.require({"AbstractInterpreter::_code"}),
                    structs.require({"StubRoutines::_call_stub_return_address"}),
                    structs.require({"Universe::_collectedHeap"})};
  layout.thread = {structs.require({"JavaThread::_anchor"}),
                   structs.require({"JavaFrameAnchor::_last_Java_pc"}),
                   structs.require({"JavaFrameAnchor::_last_Java_sp"}),
                   structs.require({"JavaFrameAnchor::_last_Java_fp"})};
  layout.collection_count = structs.require({"CollectedHeap::_total_collections"});
  find_code_layout(structs);
  find_method_layout(structs);
  if (structs.missing().empty()) return {};
  return "Java " + version + " does not describe its " + structs.missing();
}

}  // namespace jitscope::jvm
