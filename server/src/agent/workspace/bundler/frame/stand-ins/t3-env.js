// Stands in for T3 Env. No variable has a value.

export const createEnv = () => ({});
