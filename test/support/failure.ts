/** The error with which a promise rejects. */
export async function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('Expected a failure, and there was none.')),
    (error) => error,
  );
}
