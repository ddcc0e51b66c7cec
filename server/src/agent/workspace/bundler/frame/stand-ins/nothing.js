// Stands in for a component that shows nothing in the page, such as next/head.

export default () => null;
