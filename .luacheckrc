std = "luajit+love"
max_line_length = 140
include_files = { "benches/peers/*.lua", "crates/external/shims/love", "sample_sims/ledge_love/*.lua" }

-- The shim patches Lua and LÖVE, and uses parts of LÖVE that games do not.
files["crates/external/shims/love"] = { globals = { "love", "package" } }
files["benches"] = { globals = { "love" } }
