# Runs flex with full tables, and fails if the scanner would ever have to back up.
set(folder ${OUTPUT}.report)
file(MAKE_DIRECTORY ${folder})
execute_process(COMMAND ${FLEX} -b -Cf -8 -o ${OUTPUT} ${INPUT} WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
file(READ ${folder}/lex.backup report)
if(NOT report MATCHES "^No backing up")
  file(REMOVE ${OUTPUT})
  message(FATAL_ERROR "${INPUT} backs up:\n${report}")
endif()
