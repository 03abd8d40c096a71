// Deno links a prebuilt V8, so all releases with one V8 have the same machine code for it. The signatures
// keep the offsets of fields and flags, so they also fail on a build whose structures differ.
// docs/internals/adapters.md says how to add a version.

#include "deno/functions.h"

namespace jitscope::deno {
namespace {

std::vector<Signature> signatures_of_15_0(Functions& f) {
  f.offsets = {.heap = 0xf7a8,
               .file_logger = 0x10410,
               .logger = 0x106d8,
               .buffer_allocator = 0x11768,
               .code_range_in_heap = 0x7f0,
               .detailed_positions = 0x11628};
  f.flag_offsets = {{"maglev-loop-peeling", 0x5e},
                    {"maglev-allocation-folding", 0x2bc},
                    {"turbo-allocation-folding", 0x2f0},
                    {"concurrent-array-buffer-sweeping", 0x4b4}};
  return {
      {"Context::SetAlignedPointerInEmbedderData",
       "= 55 48 89 e5 41 57 41 56 41 54 53 41 89 cf 48 89 d3 41 89 f6 49 89 fc e8 -> 48 8d 0d .... 4c 89 "
       "e7 44 89 f6 ba 01 00 00 00 e8 .... 48 8b 00 41 83 c7 05 66 41 83 ff 14",
       {&f.set_context_slot, &f.current_isolate}},
      {"Module::Evaluate",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 78 49 89 f7 48 89 fb e8 .... 49 89 c6 48 8b 80 "
       "38 02 00 00 49 8b 8e d0 02 00 00 49 3b 86 40 02 00 00 0f 84 cc 02 00 00 48 8d 50 08 49 89 96 38 "
       "02 00 00 48 89 08 48 89 45 80 4c 89 b5 68 ff ff ff 49 8b 86 38 02 00 00 48 89 85 70 ff ff ff 49 "
       "8b 86 40 02 00 00 48 89 85 78 ff ff ff 41 ff 86 48 02 00 00",
       {&f.evaluate_module}},
      {"HandleScope::HandleScope",
       "= 55 48 89 e5 48 89 37 48 8b 86 38 02 00 00 48 89 47 08 48 8b 86 40 02 00 00 48 89 47 10 ff 86 48 "
       "02 00 00 5d c3",
       {&f.open_scope}},
      {"HandleScope::~HandleScope",
       "= 55 48 89 e5 48 8b 07 48 85 c0 74 29 48 8b 88 38 02 00 00 48 8b 57 08 48 89 90 38 02 00 00 48 89 "
       "4f 08 ff 88 48 02 00 00 48 8b 4f 10",
       {&f.close_scope}},
      {"PrimitiveArray::New",
       "= 55 48 89 e5 41 56 53 89 f0 48 89 fb 44 0f b7 b7 f8 01 00 00 66 c7 87 f8 01 00 00 05 00 85 f6 78 "
       "1b 48 89 df 89 c6 31 d2 31 c9 e8 ....",
       {&f.new_array}},
      {"UnboundScript::ScriptId",
       "= 55 48 89 e5 53 50 48 89 fb e8 .... 48 8b 03 48 8b 40 27 8b 40 43 48 83 c4 08 5b 5d c3",
       {&f.script_id}},
      {"Isolate::Isolate",
       "55 48 89 e5 41 57 41 56 53 48 83 ec 18 49 89 f6 48 89 fb 48 c7 07 00 00 00 00 @486 0f b6 87 e3 07 "
       "00 00 88 83 28 16 01 00"},
      {"Isolate::Initialize",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 38 49 89 f6 48 89 fb 48 8b 4e 68 48 8b 46 70 @49 "
       "48 89 8b 68 17 01 00 @26c 48 8b bb 10 04 01 00 be 01 00 00 00 4c 89 f2 e8 -> e8 -> 48 8b 08 48 89 "
       "c7 48 89 de ba 02 00 00 00 ff 51 38",
       {&f.set_code_event_handler, &f.platform}},
      {"Isolate::NeedsSourcePositions",
       "= 55 48 89 e5 48 8d 05 -> 80 b8 45 06 00 00 00 75 68 80 b8 18 02 00 00 00 75 5f 80 b8 30 02 00 00 "
       "00 75 56",
       {&f.needs_positions, &f.flags}},
      {"Isolate::RequestInterrupt",
       "= 55 48 89 e5 41 57 41 56 41 54 53 49 89 d7 49 89 f4 49 89 fe 48 8d 9f d0 03 01 00 48 89 df e8 "
       ".... 49 8b 86 20 07 01 00 49 8b 8e 28 07 01 00",
       {&f.request_interrupt}},
      {"Isolate::GetHeapStatistics",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 50 48 89 f3 49 89 fc 4c 8d bf a8 f7 00 00 e8 .... 49 89 "
       "c6 4c 89 e7 e8 .... 4c 89 ff e8 .... 4c 89 ff e8 .... 48 89 43 68",
       {&f.heap_statistics}},
      {"ToString(InstanceType)",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 81 ec 38 01 00 00 48 89 7d d0 41 89 f6 81 c6 de fb ff "
       "ff 0f b7 c6 45 0f b7 e6 3d e8 03 00 00",
       {&f.type_name}},
      {"DeoptimizeReasonToString",
       "= 55 48 89 e5 40 80 ff 4c 73 14 40 0f b6 c7 48 8d 0d .... 48 63 04 81 48 01 c8 5d c3",
       {&f.deopt_reason_name}},
      {"V8FileLogger::SetCodeEventHandler",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 78 49 89 d7 41 89 f6 48 89 fb 4c 8b 67 48 4d 85 "
       "e4 @187 48 8b b8 d8 06 01 00 e8 ->",
       {&f.add_listener}},
      {"Heap::SetUp",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 38 48 89 fb 48 89 b7 e8 01 00 00 48 8d 86 a0 00 "
       "00 00 48 89 47 10 @147 4c 8b a3 f0 07 00 00 4c 89 bb f0 07 00 00"},
      {"Heap::AddGCPrologueCallback",
       "= 55 48 89 e5 53 48 83 ec 28 48 89 fb 48 81 c7 58 08 ff ff 48 89 75 d8 48 89 7d e0 89 55 f4 48 89 "
       "4d e8 48 8b 83 50 06 00 00",
       {&f.add_gc_prologue}},
      {"Heap::AddGCEpilogueCallback",
       "= 55 48 89 e5 53 48 83 ec 28 48 89 fb 48 81 c7 58 08 ff ff 48 89 75 d8 48 89 7d e0 89 55 f4 48 89 "
       "4d e8 48 8b 83 68 06 00 00",
       {&f.add_gc_epilogue}},
      {"HeapProfiler::StartSamplingHeapProfiler",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 50 4c 8b 6f 48 4d 85 ed 75 5d 41 89 ce 41 89 d7 49 89 f4 "
       "48 89 fb bf e8 00 00 00 @6f e8 ->",
       {&f.start_sampler, &f.free}},
      {"HeapProfiler::StopSamplingHeapProfiler",
       "= 55 48 89 e5 41 57 41 56 53 50 48 89 fb 4c 8b 77 48 48 c7 47 48 00 00 00 00 4d 85 f6 74 15 4c 89 "
       "f7",
       {&f.stop_sampler}},
      {"SamplingHeapProfiler::SampleObject",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 38 49 89 fe 48 89 55 b8 48 8b 07 48 8b 88 38 02 "
       "00 00 @bd 49 8b 3e 49 8b 37 e8 -> @e9 4c 89 e6 31 c9 e8 -> @12b 49 8b 7e 10 48 85 ff 74 05 e8 ->",
       {&f.globalize, &f.make_weak, &f.dispose_global}},
      {"GetConstructorHelper",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 81 ec b8 00 00 00 49 89 f4 48 89 fb 48 8b 06 48 8b 48 "
       "ff 0f b7 49 0b 0f b7 c9 81 f9 26 01 00 00",
       {&f.constructor_of}},
      {"BackingStore::WrapAllocation",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 50 45 89 c6 48 89 4d d0 49 89 d7 49 89 f4 49 89 fd 31 db "
       "48 3b 15 .... 0f 94 c3 bf 40 00 00 00",
       {&f.wrap_contents}},
      {"v8__HeapProfiler__TakeHeapSnapshot",
       "55 48 89 e5 41 57 41 56 53 48 83 ec 28 48 89 d3 49 89 f6 e8 -> 0f 57 c0 0f 11 45 cc 0f 29 45 c0 "
       "48 8d 75 c0 48 89 c7 e8 -> @4e 4c 89 ff 31 d2 e8 -> 4c 89 ff e8 ->",
       {&f.heap_profiler, &f.take_snapshot, &f.serialize_snapshot, &f.delete_snapshot}},
  };
}

std::vector<Signature> signatures_of_15_8(Functions& f) {
  f.offsets = {.heap = 0xfc40,
               .file_logger = 0x108b0,
               .logger = 0x10b70,
               .buffer_allocator = 0x11c50,
               .code_range_in_heap = 0x7f8,
               .detailed_positions = 0x11b10};
  f.flag_offsets = {{"maglev-loop-peeling", 0x4b},
                    {"maglev-allocation-folding", 0x2c4},
                    {"turbo-allocation-folding", 0x2f8},
                    {"concurrent-array-buffer-sweeping", 0x4ec}};
  return {
      {"Context::SetAlignedPointerInEmbedderData",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 50 41 89 ce 49 89 d7 89 f3 49 89 fc e8 -> 49 89 c5 48 8d "
       "0d .... 4c 89 e7 89 de ba 01 00 00 00 e8 .... 49 89 c4 41 83 c6 04 66 41 83 fe 13",
       {&f.set_context_slot, &f.current_isolate}},
      {"Module::Evaluate",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 78 49 89 f7 48 89 bd 60 ff ff ff e8 .... 49 89 "
       "c6 48 8b 80 28 02 00 00 49 8b 8e 20 03 00 00 49 3b 86 30 02 00 00 0f 84 c8 03 00 00 48 8d 50 08 "
       "49 89 96 28 02 00 00 48 89 08 48 89 45 a8 4c 89 75 90 49 8b 86 28 02 00 00 48 89 45 98 49 8b 86 "
       "30 02 00 00 48 89 45 a0 41 ff 86 38 02 00 00",
       {&f.evaluate_module}},
      {"HandleScope::HandleScope",
       "= 55 48 89 e5 48 89 37 48 8b 86 28 02 00 00 48 89 47 08 48 8b 86 30 02 00 00 48 89 47 10 ff 86 38 "
       "02 00 00 5d c3",
       {&f.open_scope}},
      {"HandleScope::~HandleScope",
       "= 55 48 89 e5 48 8b 07 48 85 c0 74 29 48 8b 88 28 02 00 00 48 8b 57 08 48 89 90 28 02 00 00 48 89 "
       "4f 08 ff 88 38 02 00 00 48 8b 4f 10",
       {&f.close_scope}},
      {"PrimitiveArray::New",
       "= 55 48 89 e5 41 56 53 89 f0 48 89 fb 44 0f b7 b7 f8 01 00 00 66 c7 87 f8 01 00 00 05 00 85 f6 78 "
       "1b 48 89 df 89 c6 31 d2 31 c9 e8 ....",
       {&f.new_array}},
      {"UnboundScript::ScriptId",
       "= 55 48 89 e5 53 50 48 89 fb e8 .... 48 8b 03 48 8b 40 27 8b 40 43 48 83 c4 08 5b 5d c3",
       {&f.script_id}},
      {"Isolate::Isolate",
       "55 48 89 e5 41 57 41 56 41 54 53 48 83 ec 10 49 89 f6 48 89 fb 48 c7 07 00 00 00 00 @4f4 0f b6 87 "
       "0b 08 00 00 88 83 10 1b 01 00"},
      {"Isolate::Initialize",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 48 49 89 f6 48 89 fb 48 8b 4e 68 48 8b 46 70 @49 "
       "48 89 8b 50 1c 01 00 @28a 48 8b bb b0 08 01 00 be 01 00 00 00 4c 89 f2 e8 -> e8 -> 48 8b 08 48 89 "
       "c7 48 89 de ba 02 00 00 00 ff 51 38",
       {&f.set_code_event_handler, &f.platform}},
      {"Isolate::NeedsSourcePositions",
       "= 55 48 89 e5 48 8d 05 -> 80 b8 86 06 00 00 00 75 66 80 b8 20 02 00 00 00 75 5d 80 b8 38 02 00 00 "
       "00 75 54",
       {&f.needs_positions, &f.flags}},
      {"Isolate::RequestInterrupt",
       "= 55 48 89 e5 41 57 41 56 41 54 53 49 89 d7 49 89 f4 49 89 fe 48 8d 9f 70 08 01 00 48 89 df e8 "
       ".... 49 8b 86 b8 0b 01 00 49 8b 8e c0 0b 01 00",
       {&f.request_interrupt}},
      {"Isolate::GetHeapStatistics",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 50 48 89 f3 49 89 fc 4c 8d bf 40 fc 00 00 e8 .... 49 89 "
       "c6 4c 89 e7 e8 .... 4c 89 ff e8 .... 4c 89 ff e8 .... 48 89 43 68",
       {&f.heap_statistics}},
      {"ToString(InstanceType)",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 81 ec 38 01 00 00 48 89 7d d0 41 89 f6 81 c6 de fb ff "
       "ff 0f b7 c6 45 0f b7 e6 3d e8 03 00 00",
       {&f.type_name}},
      {"DeoptimizeReasonToString",
       "= 55 48 89 e5 40 80 ff 44 73 14 40 0f b6 c7 48 8d 0d .... 48 63 04 81 48 01 c8 5d c3",
       {&f.deopt_reason_name}},
      {"V8FileLogger::SetCodeEventHandler",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 78 49 89 d7 41 89 f6 48 89 fb 4c 8b 6f 48 4d 85 "
       "ed @145 48 8b b8 70 0b 01 00 e8 ->",
       {&f.add_listener}},
      {"Heap::SetUp",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 50 48 89 fb 48 89 b7 e8 01 00 00 48 81 c6 a0 00 00 00 48 "
       "89 77 10 @140 4c 8b a3 f8 07 00 00 4c 89 bb f8 07 00 00"},
      {"Heap::AddGCPrologueCallback",
       "= 55 48 89 e5 48 83 ec 30 4c 8d 87 c0 03 ff ff 48 89 75 d8 4c 89 45 e0 89 55 fc 48 89 4d e8 48 8b "
       "87 50 06 00 00",
       {&f.add_gc_prologue}},
      {"Heap::AddGCEpilogueCallback",
       "= 55 48 89 e5 48 83 ec 30 4c 8d 87 c0 03 ff ff 48 89 75 d8 4c 89 45 e0 89 55 fc 48 89 4d e8 48 8b "
       "87 68 06 00 00",
       {&f.add_gc_epilogue}},
      {"HeapProfiler::StartSamplingHeapProfiler",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 18 4c 8b 7f 48 4d 85 ff 75 60 4d 89 c5 41 89 d6 "
       "49 89 f4 48 89 fb bf e8 00 00 00 @75 e8 ->",
       {&f.start_sampler, &f.free}},
      {"HeapProfiler::StopSamplingHeapProfiler",
       "= 55 48 89 e5 41 57 41 56 53 50 48 89 fb 4c 8b 77 48 48 c7 47 48 00 00 00 00 4d 85 f6 74 15 4c 89 "
       "f7",
       {&f.stop_sampler}},
      {"SamplingHeapProfiler::SampleObject",
       "55 48 89 e5 41 57 41 56 41 55 41 54 53 48 83 ec 58 49 89 d7 49 89 fe 48 8b 07 48 8b 88 28 02 00 "
       "00 @19a 49 8b 3e 48 8b 30 e8 -> @1d7 48 89 de 31 c9 e8 -> @215 48 8b 7b 10 48 85 ff 74 05 e8 ->",
       {&f.globalize, &f.make_weak, &f.dispose_global}},
      {"GetConstructorHelper",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 48 81 ec b8 00 00 00 49 89 f4 48 89 fb 48 8b 06 48 8b 48 "
       "ff 66 81 79 0b 2a 01",
       {&f.constructor_of}},
      {"BackingStore::WrapAllocation",
       "= 55 48 89 e5 41 57 41 56 41 55 41 54 53 50 45 89 c7 48 89 4d d0 49 89 d6 49 89 f4 49 89 fd 31 db "
       "48 3b 15 .... 0f 94 c3 bf 40 00 00 00",
       {&f.wrap_contents}},
      {"v8__HeapProfiler__TakeHeapSnapshot",
       "55 48 89 e5 41 57 41 56 53 48 83 ec 28 48 89 d3 49 89 f6 e8 -> 0f 57 c0 0f 11 45 cc 0f 29 45 c0 "
       "48 8d 75 c0 48 89 c7 e8 -> @4e 4c 89 ff 31 d2 e8 -> 4c 89 ff e8 ->",
       {&f.heap_profiler, &f.take_snapshot, &f.serialize_snapshot, &f.delete_snapshot}},
  };
}

}  // namespace

std::vector<Signature> signatures_of(unsigned major, unsigned minor, Functions& functions) {
  if (major == 15 && minor == 0) return signatures_of_15_0(functions);  // Deno 2.9.4 to 2.9.6.
  if (major == 15 && minor == 8) return signatures_of_15_8(functions);  // Deno 2.9.10.
  return {};
}

}  // namespace jitscope::deno
