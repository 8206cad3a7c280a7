// With branch.cpp, a pair of libraries of which one needs the other, made by the real linker.

extern "C" int leaf() { return 1; }
