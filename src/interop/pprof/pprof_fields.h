#pragma once

// The field numbers of pprof's profile.proto.

namespace jitscope::interop::pprof {

enum ProfileField {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStringTable,
  kDropFrames,
  kKeepFrames,
  kTime,
  kDuration,
  kPeriodType,
  kPeriod,
  kComment,
  kDefaultSampleType
};
enum ValueTypeField { kType = 1, kUnit };
enum SampleField { kLocationIds = 1, kValues, kLabel };
enum LabelField { kKey = 1, kText, kNumber };
enum MappingField {
  kMappingId = 1,
  kMappingFile = 5,
  kHasFunctions = 7,
  kHasFilenames,
  kHasLineNumbers,
  kHasInlineFrames
};
enum LocationField { kLocationId = 1, kLocationMapping, kAddress, kLine };
enum LineField { kLineFunction = 1, kLineNumber };
enum FunctionField { kFunctionId = 1, kName, kSystemName, kFilename, kStartLine };

}  // namespace jitscope::interop::pprof
