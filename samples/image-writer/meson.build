project('image-writer', 'c', meson_version: '>= 0.59')

# In a cross build, add '--target' and the triple.
cfinject = generator(
  find_program('cfinject', native: true),
  output: '@BASENAME@.cfi.s',
  depfile: '@BASENAME@.cfi.s.d',
  arguments: ['-I', meson.current_source_dir(), '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
)

writer = executable('writer', 'writer.c', native: true)
image = custom_target('image', input: 'formulas.rpn', output: 'image.s', command: writer, feed: true, capture: true)

executable('host', 'host.c', cfinject.process(image, 'twice.s'), export_dynamic: true)
