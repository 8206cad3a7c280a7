# A script: writes the C++ file OUTPUT, in which `resource(name)` gives the bytes of each of FILES.
set(code "#include \"base/resource.hpp\"\n\nstd::string_view gpuready::resource(std::string_view name) {\n")
foreach(file IN LISTS FILES)
  get_filename_component(name ${file} NAME)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND code "  if (name == \"${name}\") {\n"
    "    static const unsigned char bytes[] = {${bytes}};\n"
    "    return {reinterpret_cast<const char*>(bytes), sizeof bytes};\n  }\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return {};\n}\n")
