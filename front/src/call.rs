//! A boxed function that costs less code than `Box<dyn FnMut>`.

/// Each closure in a `Box<dyn FnMut>` is compiled a second time, as an `FnOnce`. Behind this trait
/// it is compiled once.
pub(crate) trait Call<Argument, Output> {
    fn run(&mut self, argument: Argument) -> Output;
}

impl<F: FnMut(Argument) -> Output, Argument, Output> Call<Argument, Output> for F {
    fn run(&mut self, argument: Argument) -> Output {
        self(argument)
    }
}
