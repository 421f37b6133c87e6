{
  global: C_GetFunctionList; C_GetInterface; C_GetInterfaceList;
  local: *;
};
