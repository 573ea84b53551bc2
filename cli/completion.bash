# shellcheck shell=bash
# bash completion for cfinject.

_cfinject() {
  local cur prev words cword split choices
  _init_completion -s || return

  # After --wrap comes another program's command line.
  if [[ ${words[1]} == --wrap ]] && ((cword > 1)); then
    _command_offset 2
    return
  fi

  case $prev in
  --target)
    choices='x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf riscv64-linux-gnu
      riscv32-linux-gnu mips-linux-gnu mipsel-linux-gnu s390x-linux-gnu x86_64-w64-mingw32
      x86_64-pc-windows-msvc aarch64-pc-windows-msvc x86_64-apple-macos arm64-apple-macos arm64-apple-ios'
    ;;
  --abi) choices='sysv win64 dart ocaml ghc' ;;
  --existing) choices='auto keep replace' ;;
  --frame-layout) choices='generic arm-gcc arm-clang thumb apcs riscv mips s390x-backchain' ;;
  --skip | --noreturn | --defsym) return ;;
  -I)
    _filedir -d
    return
    ;;
  -o | --report | --depfile)
    _filedir
    return
    ;;
  *)
    if $split; then
      [[ $prev == --check ]] && choices=frame-pointers
    elif [[ $cur == -* ]]; then
      choices=$("$1" --help | grep -oE -- '(^| )(--[a-z][a-z-]+|-[oI]\b)')
    else
      _filedir '@(s|asm)'
      return
    fi
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _cfinject cfinject
